"""Parts and cards as VTK actors, each of which is refilled in place."""

import math
from typing import Any

import numpy as np
import pyvista as pv
from numpy.typing import ArrayLike
from PIL import Image
from vtkmodules.util.numpy_support import numpy_to_vtk, numpy_to_vtkIdTypeArray
from vtkmodules.vtkCommonCore import vtkPoints
from vtkmodules.vtkCommonDataModel import vtkCellArray, vtkDataObject, vtkImageData, vtkPlane
from vtkmodules.vtkRenderingCore import vtkActor, vtkActor2D, vtkImageMapper, vtkPolyDataMapper, vtkTexture

from pathing.view.drawing.parts import Part, Texels
from scene.support.arrays import Floats


def mirrored(points: ArrayLike) -> Floats:
    """Take scene coordinates to VTK's, or back. The scene is left-handed and VTK is not, so Z changes sign."""
    return np.asarray(points, np.float64) * (1, 1, -1)


class PartActor:
    """Shows one part after another, and hands VTK only the arrays that are new."""

    def __init__(self) -> None:
        self.actor, self._mapper = vtkActor(), vtkPolyDataMapper()
        self._mesh, self._texture = pv.PolyData(), vtkTexture()
        self._plane = vtkPlane()
        self._part: Part | None = None
        self._mapper.SetInputData(self._mesh)
        self._mapper.SetColorModeToDirectScalars()
        self.actor.SetMapper(self._mapper)
        self.actor.PickableOff()
        self.actor.GetProperty().LightingOff()
        self._texture.SetColorModeToDirectScalars()
        self._texture.SetWrap(vtkTexture.ClampToEdge)

    def show(self, part: Part | None) -> None:
        self.actor.SetVisibility(part is not None)
        old, mesh = self._part, self._mesh
        if part is None or part is old:
            return
        self._part = part
        if old is None or part.points is not old.points:
            points = vtkPoints()
            points.SetData(_array(mirrored(part.points)))
            mesh.SetPoints(points)
        if old is None or part.indices is not old.indices:
            shapes, corners = vtkCellArray(), part.indices.shape[1]
            shapes.SetData(corners, numpy_to_vtkIdTypeArray(part.indices.astype(pv.ID_TYPE).ravel(), deep=True))
            for count, fill in enumerate((mesh.SetVerts, mesh.SetLines, mesh.SetPolys), 1):
                fill(shapes if count == corners else None)
            mesh.DeleteCells()
        if old is None or part.colors is not old.colors:
            mesh.GetPointData().SetScalars(_array(part.colors, "color"))
        if part.texture is not None and (old is None or part.texture is not old.texture):
            self._texture.SetInputData(_image(part.texture))
        if old is None or part.uv is not old.uv:
            self._map_texture(part)
        style = self.actor.GetProperty()
        style.SetOpacity(part.opacity)
        style.SetRenderPointsAsSpheres(part.indices.shape[1] == 1)
        # A texture's holes are cut out, which needs no sorting.
        self.actor.SetForceOpaque(part.opacity == 1 and not part.smooth)

    def cut(self, height: float, *, keep_above: bool = False) -> None:
        """Show only what is below a height, or only what is above it. An infinite one cuts nothing."""
        if height == math.inf:
            self._mapper.RemoveAllClippingPlanes()
            return
        self._plane.SetOrigin(0, height, 0)
        self._plane.SetNormal(0, 1 if keep_above else -1, 0)
        if not self._mapper.GetNumberOfClippingPlanes():
            self._mapper.AddClippingPlane(self._plane)

    def scale_widths(self, zoom: float) -> None:
        if self._part is not None:
            self.actor.GetProperty().SetLineWidth(self._part.width * zoom)
            self.actor.GetProperty().SetPointSize(self._part.width * zoom)

    def _map_texture(self, part: Part) -> None:
        style, arrays = self.actor.GetProperty(), self._mesh.GetPointData()
        style.RemoveAllTextures()
        self._mapper.RemoveAllVertexAttributeMappings()
        if part.uv is None or part.texture is None:
            arrays.SetTCoords(None)
            arrays.RemoveArray("rules")
            return
        arrays.SetTCoords(_array(part.uv[:, ::-1].astype(np.float32), "uv"))
        self._texture.SetInterpolate(part.smooth)
        self._texture.SetMipmap(part.smooth)
        style.SetTexture("cells", self._texture)
        if part.ruling is not None:
            arrays.AddArray(_array((part.ruling.to_grid(part.points) + 0.5).astype(np.float32), "rules"))
            style.SetTexture("ruling", _ruling())
            for texture, array in (("cells", "uv"), ("ruling", "rules")):
                self._mapper.MapDataArrayToMultiTextureAttribute(texture, array, vtkDataObject.FIELD_ASSOCIATION_POINTS)


class CardActor:
    """Shows an image, pixel for pixel, in front of a view."""

    def __init__(self) -> None:
        self.actor, self._mapper = vtkActor2D(), vtkImageMapper()
        self._mapper.SetColorWindow(255)
        self._mapper.SetColorLevel(127.5)
        self.actor.SetMapper(self._mapper)
        self.show(None)

    def show(self, card: Image.Image | None, key: Any = None) -> None:
        self.key = key  # What the image was made from.
        self.actor.SetVisibility(card is not None)
        self.size = card.size if card else (0, 0)
        if card is not None:
            self._mapper.SetInputData(_image(np.array(card)[::-1].copy().view(np.uint32)[..., 0]))


def _array(values: Any, name: str | None = None) -> Any:
    array = numpy_to_vtk(np.ascontiguousarray(values), deep=True)
    array.SetName(name)
    return array


def _image(texels: Texels) -> vtkImageData:
    image = vtkImageData()
    image.SetDimensions(texels.shape[1], texels.shape[0], 1)
    image.GetPointData().SetScalars(_array(np.ascontiguousarray(texels).view(np.uint8).reshape(-1, 4)))
    return image


def _ruling() -> vtkTexture:
    """A cell's border, repeated. Mipmaps fade it out as the cells shrink."""
    image = np.full((32, 32, 4), 255, np.uint8)
    image[[0, -1], :, :3] = image[:, [0, -1], :3] = 170
    texture = vtkTexture()
    texture.SetInputData(_image(image.view(np.uint32)[..., 0]))
    texture.SetColorModeToDirectScalars()
    texture.SetBlendingMode(vtkTexture.VTK_TEXTURE_BLENDING_MODE_MODULATE)
    texture.InterpolateOn()
    texture.MipmapOn()
    return texture
