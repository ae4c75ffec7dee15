"""What every page that changes data uses, so that no edit is lost and no removal is final."""
