"""The crf engine with a pretrained transformer under it: slow, and the best teacher."""
