"""Find a concept in its photos, and cut it out. Only a job process imports the modules here."""
