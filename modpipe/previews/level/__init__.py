"""What the page's Level view loads: a scene that names packets, and the packets of geometry and pixels."""
