"""The three multimodal models, and the encoders that they share."""
