"""Pictures and recordings: decoding, backgrounds, masks and tracking."""
