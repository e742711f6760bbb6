"""The backpropagation network of Lin and Shaw, alone or as a committee."""
