"""What follows from the stored facts. Nothing here uses the network."""
