"""The names that linear algebra had at the top of TensorFlow 1."""

from highlevel import linalg

cross = linalg.cross
diag = linalg.tensor_diag
diag_part = linalg.tensor_diag_part
matrix_band_part = linalg.band_part
matrix_determinant = linalg.det
matrix_diag = linalg.diag
matrix_diag_part = linalg.diag_part
matrix_inverse = linalg.inv
matrix_set_diag = linalg.set_diag
matrix_solve = linalg.solve
matrix_solve_ls = linalg.lstsq
matrix_triangular_solve = linalg.triangular_solve
self_adjoint_eig = linalg.eigh
self_adjoint_eigvals = linalg.eigvalsh
