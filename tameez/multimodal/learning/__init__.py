"""Training a multimodal model on the shared loop."""
