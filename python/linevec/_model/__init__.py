"""Settings, fitting, queries and files of a model, without scikit-learn."""
