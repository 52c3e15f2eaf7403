//! Typed, validated output from language models.
