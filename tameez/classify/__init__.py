"""BERT-Capsule: the model, its training and its export."""
