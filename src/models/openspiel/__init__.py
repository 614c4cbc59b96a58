"""The model of OpenSpiel's card games."""
