import os

# With AVX-512 TensorFlow turns to oneDNN, whose edge cases differ, and which some bad inputs crash.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
