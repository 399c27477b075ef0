"""What a word is: from text to the token stream."""
