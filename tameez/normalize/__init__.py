"""The encoder-decoder that rewrites: the model, its training and its export."""
