"""Files for measuring same_picture and rbir duplicates."""
