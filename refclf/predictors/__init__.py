"""What predicts once a model is fitted: frozen data, with the classes numbered from 0."""
