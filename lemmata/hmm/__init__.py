"""The hmm engine: TnT (Brants 2000) with joint lemmas as in PurePos (Orosz and Novák 2013)."""
