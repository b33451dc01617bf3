"""The neutral side of physvid: data, physics, video, scoring and the commands."""
