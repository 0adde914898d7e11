"""What changed between two crawls, where each lost page went, and which redirects would lead there."""
