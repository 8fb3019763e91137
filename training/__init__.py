"""The renderer and the recipes that train the bundled models. Not shipped."""
