"""What the model is shown, what it is asked, and how its answers are held to the code."""
