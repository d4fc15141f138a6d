"""Reading video: frames are fused into scenes, words are followed through them, and sightings are linked to tracks."""
