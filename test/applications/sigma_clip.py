"""Regroup a detector image with pyFAI on OpenCL, clip its outliers, and write out.raw."""
import numpy
from pyFAI.azimuthalIntegrator import AzimuthalIntegrator
from pyFAI.opencl.sort import Separator

image = numpy.random.default_rng(1).poisson(100, (195, 487)).astype("float32")
integrator = AzimuthalIntegrator(dist=0.1, poni1=0.01, poni2=0.04, detector="Pilatus100k")
# Without a variance, pyFAI 0.21 reads a buffer that it has never written.
regrouped = integrator.integrate2d(image, 32, 64, variance=image, unit="2th_deg",
                                   method=("bbox", "csr", "opencl"))
cake = numpy.ascontiguousarray(regrouped.intensity)
separator = Separator(*cake.shape)
with open("out.raw", "wb") as output:
    for clip in separator.sigma_clip_vertical, separator.sigma_clip_horizontal:
        for figures in clip(cake, sigma_lo=1.5, sigma_hi=1.5):
            figures.get().tofile(output)
