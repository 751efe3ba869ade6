"""Drags a learner across the live portrait: python docs/examples/animation.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.backend_bases import MouseEvent
from PIL import Image

import dynamics as dy
import phase as ph

live = ph.explore(dy.examples.three_candidates(), show=False)
live.figure.set_dpi(72)
live.widgets["map"].set_active(0)
canvas, frames = live.figure.canvas, []
for k, y in enumerate(np.linspace(0.97, 0.03, 30)):
    kind = "motion_notify_event" if k else "button_press_event"
    place = live.panels[0].transAxes.transform((0.35, y))
    canvas.callbacks.process(kind, MouseEvent(kind, canvas, *place, button=1))
    frames.append(Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB"))
frames[0].save(
    Path(sys.argv[1], "explore.gif"), append_images=frames[1:], save_all=True, duration=140, loop=0
)
