"""What maintainers do with a guide: edit its entries, and publish it to the repository."""
