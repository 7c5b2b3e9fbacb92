"""A pretrained BART or T5 as a normalizer: fine-tuning, quantising and export."""
