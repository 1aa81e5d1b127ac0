"""Steps that reconsider mentions in the light of more than their sentence."""
