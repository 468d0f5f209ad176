"""A level as one binary glTF file, for Blender and the like.

`scene` cuts a mesh into parts, `materials` gives each part its images, and `gltf` is the file format.
`sky` and `overlays` stand in for what games do and glTF cannot.
"""
