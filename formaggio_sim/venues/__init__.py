"""The four venues. Their layouts and scoring are stand-ins, not the printed game's."""
