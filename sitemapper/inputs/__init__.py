"""What is read other than a live site: folders and lists."""
