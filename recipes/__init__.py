"""All that only rebuilds the bundled models: settings, model-written data and its generators."""
