"""Our settings in OpenNMT's words."""

from typing import Any

from lemmata.nmt.settings import Seq2SeqSettings


def onmt_options(settings: Seq2SeqSettings, epoch_steps: int, seed: int) -> dict[str, Any]:
    """Return the keys of an OpenNMT configuration that describe the network and its schedule."""
    return {
        "seed": seed,
        "share_vocab": True,
        "encoder_type": "brnn",
        "rnn_type": "LSTM",
        "global_attention": "general",
        "layers": settings.layers,
        "hidden_size": settings.hidden_width,
        "word_vec_size": settings.embedding_width,
        "share_embeddings": settings.tie_embeddings,
        "share_decoder_embeddings": settings.tie_embeddings,
        "input_feed": int(settings.input_feed),
        "dropout": [settings.dropout],
        "batch_size": settings.batch_size,
        "optim": settings.optimizer,
        "learning_rate": settings.learning_rate,
        "learning_rate_decay": settings.decay,
        "start_decay_steps": (settings.decay_from_epoch - 1) * epoch_steps + 1,
        "decay_steps": epoch_steps,
        "train_steps": settings.epochs * epoch_steps,
    }
