"""What a form may be, and which of that it is: dictionary, edits, candidates, choosing."""
