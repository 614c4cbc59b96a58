"""What `bridge_net` sees and may choose: its alternatives to the rules, and their features."""
