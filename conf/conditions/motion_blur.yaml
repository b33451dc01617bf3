motion_blur: 0.5
