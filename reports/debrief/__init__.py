"""What a person is told after a practice run. It shows what a counted run never would."""
