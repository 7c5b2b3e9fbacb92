"""Find abuse in English and Hinglish posts, and rewrite what can be said civilly."""
