"""The samplers and models of the course "From the Drunk's Walk to Image Segmentation".

Figures and explorers are in `helpers.display`, and the exercises' checker in `helpers.exercises`.
"""

from inspect import ismodule as _is_module

from helpers.chains.distributions import total_variation
from helpers.chains.examples import drunks_walk, land_of_oz, ring_walk, two_rooms
from helpers.chains.markov import MarkovChain
from helpers.imaging.classes import Classes
from helpers.imaging.examples import EXAMPLES, example_image, horse_truth, noisy_horse
from helpers.imaging.files import load_image, save_png
from helpers.imaging.light import even_light
from helpers.imaging.noise import estimate_noise
from helpers.imaging.restoration import Restoration, restore
from helpers.imaging.scores import iou, pixel_error, psnr
from helpers.imaging.scribbles import cut_out, segment_with_scribbles
from helpers.imaging.segmentation import (
    Segmentation,
    fit_picture,
    picture_field,
    scaled_gray,
    segment,
)
from helpers.imaging.shaded_shapes import shaded_shapes
from helpers.imaging.strokes import draw_strokes, example_strokes, load_strokes
from helpers.lattice.cliques import GibbsDistribution
from helpers.lattice.faulty.audit import check_ising_sampler
from helpers.lattice.ising.annealing import anneal, cooling_schedule, icm
from helpers.lattice.ising.cut import exact_map
from helpers.lattice.ising.exact import (
    all_spins,
    exact_law,
    exact_marginals,
    state_index,
    transition_matrix,
)
from helpers.lattice.ising.fitting import fit_ising
from helpers.lattice.ising.model import IsingModel
from helpers.lattice.ising.onsager import (
    CRITICAL_T,
    kaufman_energy,
    kaufman_log_partition,
    onsager_energy,
    yang_magnetization,
)
from helpers.lattice.ising.partition import log_partition
from helpers.lattice.ising.perfect import NoCoalescenceError, coupling_from_the_past
from helpers.lattice.ising.sampling import ising_chain, ising_marginals, ising_samples, sample_ising
from helpers.lattice.lines.exact import exact_line_posterior
from helpers.lattice.lines.model import LineModel, enclosed_regions
from helpers.lattice.lines.sampling import line_chain
from helpers.lattice.potts.model import PottsModel
from helpers.lattice.potts.sampling import anneal_potts, potts_marginals, sample_potts
from helpers.montecarlo.diagnostics import (
    ShortRunWarning,
    autocorrelation,
    effective_sample_size,
    integrated_time,
    r_hat,
    standard_error,
)
from helpers.montecarlo.direct import (
    invert_cdf,
    monte_carlo_estimate,
    sample_discrete,
    sample_inverse_cdf,
    sample_rejection,
)
from helpers.montecarlo.finite import metropolis_matrix
from helpers.montecarlo.gibbs import gibbs
from helpers.montecarlo.hamiltonian import DivergenceWarning, HamiltonianRun, hamiltonian
from helpers.montecarlo.metropolis import metropolis
from helpers.montecarlo.run import Run
from helpers.montecarlo.summary import Summary
from helpers.montecarlo.tempering import TemperingRun, parallel_tempering
from helpers.running import in_parallel

# The public names are those above, and the packages that they come from are not among them.
__all__ = sorted(name for name, x in vars().items() if name[0] != "_" and not _is_module(x))
