"""Files, frames and Python values into blocks of rows; the model file's container."""
