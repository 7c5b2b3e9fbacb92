"""Trained models at work: their folders, ONNX sessions and beam search."""
