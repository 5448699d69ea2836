"""Network layers, devices, the training loop and saved weights."""
