"""The gate for what a model writes: a claim gets the class that the store can vouch for, whatever the model says."""
