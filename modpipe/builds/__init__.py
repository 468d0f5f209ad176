"""From a resolution to emissive maps and a manifest: incremental, parallel and atomic."""
