"""The models that answer, behind one small interface."""
