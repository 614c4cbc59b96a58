"""The inputs and the training rows of the network that values positions between rounds."""
