"""An object in front of a background, blended by its opacity."""

import torch
from torch import Tensor, nn

from ppi.fields import BackgroundField, ObjectField


class Scene(nn.Module):
    """The appearance of N videos. Poses (N, T, 3) are x, y and a clockwise turn."""

    def __init__(self, background: BackgroundField, thing: ObjectField, rotates: bool) -> None:
        super().__init__()
        self.background, self.object, self.rotates = background, thing, rotates
        self.height, self.width = len(background.rows), len(background.columns)

    def centres(self, pixels: Tensor) -> Tensor:
        """The centres (..., 2) of flat pixel indices."""
        return torch.stack([pixels % self.width, pixels // self.width], dim=-1) + 0.5

    def local(self, centres: Tensor, poses: Tensor) -> Tensor:
        """Points (N, T, S, 2) of the picture in the object's own frame, (N, T · S, 2)."""
        offsets = centres - poses[:, :, None, :2]
        if self.rotates:
            cos, sin = poses[..., 2].cos(), poses[..., 2].sin()
            offsets = offsets @ torch.stack([cos, -sin, sin, cos], dim=-1).unflatten(-1, (2, 2))
        return offsets.flatten(1, 2)

    @torch.no_grad()
    def near(self, poses: Tensor) -> tuple[Tensor, Tensor]:
        """The pixels that the object may cover in each frame: flat indices (N, T, S), and which are real."""
        centres = self.centres(torch.arange(self.height * self.width, device=poses.device))
        reached = torch.stack([self.object.reaches(self.local(centres, pose)) for pose in poses.split(1, dim=1)], dim=1)
        pixels = reached.byte().argsort(dim=-1, descending=True, stable=True)[..., : max(1, int(reached.sum(-1).max()))]
        return pixels, reached.gather(-1, pixels)

    def blend(self, background: Tensor, pixels: Tensor, centres: Tensor, poses: Tensor) -> Tensor:
        """Colours (N, T, S, 3) of `pixels` (N, T, S), over a background (N, H · W, 3)."""
        colour, opacity = self.object(self.local(centres, poses))
        behind = background.gather(1, pixels.flatten(1)[..., None].expand(-1, -1, 3))
        return torch.lerp(behind, colour, opacity).view(*pixels.shape, 3)

    @torch.no_grad()
    def draw(self, poses: Tensor) -> Tensor:
        """uint8 frames (N, T, H, W, 3). A pose of NaN leaves the background."""
        background, frames = self.background(), []
        for part in poses.split(8, dim=1):
            pixels, real = self.near(part)
            picture = background[:, None].repeat(1, part.shape[1], 1, 1)
            index = pixels[..., None].expand(-1, -1, -1, 3)
            drawn = self.blend(background, pixels, self.centres(pixels), part)
            picture.scatter_(2, index, torch.where(real[..., None], drawn, picture.gather(2, index)))
            frames.append((picture.clamp(0, 1) * 255).round().byte())
        return torch.cat(frames, dim=1).unflatten(2, (self.height, self.width))
