"""What is wrong with a site: the rules, and the findings that a user asked to see. Nothing here uses the network."""
