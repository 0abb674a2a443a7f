"""What the model is shown beside a unit: other code, and what the project has written down."""
