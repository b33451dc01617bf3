"""The equations against closed forms, SciPy's solver and finite differences."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp
from scipy.special import ellipk

from harness.errors import Refusal
from harness.physics import get_system, systems
from harness.physics.integrate import euler
from harness.physics.particles import state_names
from harness.physics.pendulum import FilmedPendulum
from harness.vision.drawing import readings
from tests.helpers import python

UNEVEN = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.4, 30))
SWING = dict(g_over_l=2, x=9, y=12, at_rest=5, depth=0.4, angle=1.1, angular_velocity=0.4)


def balls(positions, velocities):
    return dict(zip(state_names(len(positions)), np.ravel([positions, velocities]).tolist(), strict=True))


SCENES = {
    "pendulum": dict(
        g_over_l=3, damping=0.2, pivot_x=5, pivot_y=-7, length=20, tilt=0.1, angle=2, angular_velocity=0.3
    ),
    "oscillator": dict(k_over_m=9, damping=0.3, rest_x=4, rest_y=9, direction=1, extension=5, speed=2),
    "sliding_block": dict(acceleration=-2, direction=-0.4, x=30, y=4, speed=1),
    "rolling_ball": dict(acceleration=2, direction=0.3, x=3, y=4, speed=-1),
    "uniform_motion": dict(direction=0.3, x=3, y=4, speed=-2),
    "terminal_fall": dict(terminal_speed=4, gravity=6, drag_exponent=1.6, direction=1.5, x=3, y=4, speed=1),
    "rotation": dict(damping=0.1, braking=0.05, pivot_x=9, pivot_y=7, radius=5, squeeze=0.2, shear=-0.1)
    | dict(angle=2, angular_velocity=-1),
    "thrown_ball": dict(gravity=9, tilt=0.2, x=1, y=20, velocity_x=3, velocity_y=-8),
    "bouncing_ball": dict(
        gravity=12, elasticity=0.8, floor=30, tilt=0.1, x=5, y=4, velocity_x=1, velocity_y=2, first_loss=0.1
    ),
    "pendulum_scale": SWING,
    "pendulum_intensity": SWING,
    "spring": dict(stiffness=3, rest_length=9, **balls([(4, 5), (15, 9)], [(1, -4), (-2, 5)])),
    "three_body": dict(gravity=40, **balls([(9, 0), (-5, 8), (-4, -8)], [(0, 2), (-1.5, -1), (1.7, -1)])),
    "wall_bounce": dict(radius=2, width=20, height=16, **balls([(4, 5), (15, 9)], [(7, -4), (-5, 6)])),
    "double_pendulum": dict(g_over_l=1.4, mass_ratio=0.8, damping=0.1, pivot_x=16, pivot_y=9, length=7, lower_length=6)
    | dict(tilt=0.05, lower_first=1, angle1=0.8, angle2=-0.3, angular_velocity1=0.2, angular_velocity2=0.1),
    "collision": dict(mass_ratio=2.5, elasticity=0.7, contact=4, **balls([(4, 5), (15, 7)], [(3, 0), (-1, 0.2)])),
}


def path(name, times, **values):
    system = get_system(name)
    return system.simulate(system.pack(values), np.asarray(times, float))[:, 0, :2]


def test_every_system_has_a_scene_here():
    assert SCENES.keys() == systems().keys()


def test_an_unknown_system_gets_the_near_match():
    with pytest.raises(Refusal, match="Did you mean 'pendulum'"):
        get_system("pendulun")


@given(st.floats(0.3, 40), st.floats(0, 1), st.floats(-2.4, 2.4))
def test_pendulum_matches_scipy(rate, damping, angle):
    def slope(_, state):
        return state[1], -rate * np.sin(state[0]) - damping * state[1]

    true = solve_ivp(slope, (0, UNEVEN[-1]), [angle, 0], t_eval=UNEVEN, rtol=1e-10, atol=1e-10).y[0]
    found = path("pendulum", UNEVEN, g_over_l=rate, damping=damping, pivot_x=3, pivot_y=-4, length=10, angle=angle)
    np.testing.assert_allclose(found, np.c_[3 + 10 * np.sin(true), -4 + 10 * np.cos(true)], atol=0.02)


@given(st.floats(0.05, 2.5))
def test_pendulum_returns_after_its_elliptic_period(angle):
    period = 4 * ellipk(np.sin(angle / 2) ** 2) / np.sqrt(2)
    found = path("pendulum", [0, period / 4, period], g_over_l=2, pivot_x=0, pivot_y=0, length=1, angle=angle)
    np.testing.assert_allclose(found[1:], [[0, 1], found[0]], atol=1e-4)


@pytest.mark.parametrize("angle, spin, damping", [(0.3, 0, 0.1), (2.3, 0, 0), (1, 9, 0.2), (1, 0, 3)])
def test_the_filmed_pendulums_solver_agrees_with_fine_steps_before_and_after_the_start(angle, spin, damping):
    state = dict(angle=angle, angular_velocity=spin, damping=damping)
    scenes = get_system("pendulum").pack(SCENES["pendulum"] | state | {"g_over_l": np.array([[9, 3, 9], [3, 1, 5]])})
    times = np.array([UNEVEN - 0.5, UNEVEN / 2])[:, None]
    values = FilmedPendulum().unpack(scenes)
    fine = get_system("pendulum").trajectory(np, values, times, substeps=40)
    np.testing.assert_allclose(FilmedPendulum().trajectory(np, values, times), fine, atol=2e-4)


def test_runge_kutta_is_of_fourth_order():
    system = get_system("pendulum")
    values = system.unpack(system.pack(SCENES["pendulum"]))
    coarse, fine, exact = (system.trajectory(np, values, np.array([2.0]), steps).item() for steps in (40, 80, 2000))
    assert (coarse - exact) / (fine - exact) == pytest.approx(16, rel=0.2)


@pytest.mark.parametrize("damping", [0.0, 0.3, 5.999, 6.0, 6.001, 40.0])
def test_oscillator_matches_scipy_under_any_damping(damping):
    def slope(_, state):
        return state[1], -9 * state[0] - damping * state[1]

    true = solve_ivp(slope, (0, UNEVEN[-1]), [5, 2], t_eval=UNEVEN, rtol=1e-10, atol=1e-10).y[0]
    line = dict(rest_x=1, rest_y=2, direction=np.pi / 2)
    found = path("oscillator", UNEVEN, k_over_m=9, damping=damping, extension=5, speed=2, **line)
    np.testing.assert_allclose(found, np.c_[np.ones(30), 2 + true], atol=1e-6)


def test_throw_and_slide_match_their_closed_forms():
    np.testing.assert_allclose(path("thrown_ball", [2], gravity=10, x=1, y=5, velocity_x=3, velocity_y=-4), [[7, 17]])
    leftwards = dict(acceleration=-5, direction=-np.arctan2(3, 4), x=20, y=1)
    np.testing.assert_allclose(path("sliding_block", [2], **leftwards), [[12, 7]])
    assert get_system("sliding_block").report(leftwards) == pytest.approx(
        {"acceleration": 5, "inclination": 36.87}, abs=0.01
    )


@given(st.floats(3, 30), st.floats(0.3, 1), st.floats(0.5, 25), st.floats(-8, 8))
def test_bounce_matches_scipys_events(gravity, elasticity, height, speed):
    def floor(_, state):
        return state[0]

    floor.terminal, floor.direction = True, -1
    true, now, state = np.zeros(30), 0.0, [height, speed]
    while now < UNEVEN[-1] and (state[0] > 1e-6 or state[1] > 0.01):
        flight = solve_ivp(
            lambda _, s: (s[1], -gravity),
            (now, now + 99),
            state,
            events=floor,
            dense_output=True,
            rtol=1e-10,
            atol=1e-12,
        )
        during = (now <= UNEVEN) & (flight.t[-1] > UNEVEN)
        true[during] = [flight.sol(time)[0] for time in UNEVEN[during]]
        now, state = flight.t[-1], [1e-12, -elasticity * flight.y[1, -1]]
    values = dict(
        gravity=gravity,
        elasticity=elasticity,
        floor=30,
        x=2,
        y=30 - height,
        velocity_x=1.5,
        velocity_y=-speed,
    )
    np.testing.assert_allclose(path("bouncing_ball", UNEVEN, **values), np.c_[2 + 1.5 * UNEVEN, 30 - true], atol=1e-3)


def test_ball_comes_to_rest_when_the_series_of_flights_ends():
    # It falls for 1 s, and its flights last 1, 1/2, 1/4, ... s.
    heights = 5 - path("bouncing_ball", [1.5, 2.25, 3, 3.1, 1e6], gravity=10, elasticity=0.5, floor=5, x=0, y=0)[:, 1]
    np.testing.assert_allclose(heights, [1.25, 0.3125, 0, 0, 0], atol=1e-9)


@pytest.mark.parametrize("name", SCENES)
def test_launch_undoes_start_and_coordinates_undo_place(name):
    system = get_system(name)
    values = system.unpack(system.pack(SCENES[name]))
    again = system.launch(np, values, *system.start(np, values))
    np.testing.assert_allclose(system.poses(np, again, UNEVEN), system.poses(np, values, UNEVEN), atol=1e-9)
    coordinates = system.trajectory(np, values, UNEVEN)
    found = system.coordinates(np, values, readings(np, system.place(np, values, coordinates)))
    np.testing.assert_allclose(found, coordinates, atol=1e-9)


@pytest.mark.parametrize("name", SCENES)
def test_small_euler_steps_approach_the_trajectory(name):
    system, times = get_system(name), UNEVEN[:15]
    values = system.unpack(system.pack(SCENES[name] | {"first_loss": 0}))
    np.testing.assert_allclose(
        euler(np, system, values, times, 500, True), system.trajectory(np, values, times), atol=0.06
    )


@pytest.mark.parametrize("name", SCENES)
def test_torch_values_match_numpy_and_gradients_match_finite_differences(name):
    system = get_system(name)
    scene = torch.tensor(system.pack(SCENES[name]), requires_grad=True)

    def poses(vector):
        return system.poses(torch, system.unpack(vector), torch.tensor(UNEVEN), 4)

    np.testing.assert_allclose(
        poses(scene).detach(), system.poses(np, system.unpack(scene.detach().numpy()), UNEVEN, 4)
    )
    assert torch.autograd.gradcheck(poses, scene, fast_mode=True)


def test_a_ball_at_rest_has_finite_gradients():
    system = get_system("bouncing_ball")
    scene = torch.tensor(system.pack(dict(gravity=10, elasticity=0.5, floor=5, x=0, y=5)), requires_grad=True)
    system.poses(torch, system.unpack(scene), torch.tensor(UNEVEN)).sum().backward()
    assert scene.grad.isfinite().all()


@pytest.mark.slow
def test_keras_values_and_gradients_match_numpy():
    code = f"""
import numpy as np, paig, tensorflow as tf
from keras import ops
from harness.physics import get_system
from harness.fitting.least_squares import linearise
times = np.array({UNEVEN[:10].tolist()})
for name, values in {SCENES}.items():
    system = get_system(name)
    packed = system.pack(values)
    scene = tf.Variable(packed, dtype="float32")
    with tf.GradientTape() as tape:
        poses = system.poses(ops, system.unpack(scene), tf.constant(times, "float32"), 6)
    expected, jacobian = linearise(system, packed[None], times[None])
    np.testing.assert_allclose(poses, expected[0], atol=0.01)
    np.testing.assert_allclose(tape.gradient(poses, scene), jacobian.sum(axis=(0, 1, 2, 3)), rtol=0.01, atol=0.01)
    print(name)
"""
    assert python("-c", code).stdout.split() == list(SCENES)
