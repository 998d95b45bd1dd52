"""Print the CPU seconds of Inferelator's BBSR, scaled up from a sample of genes. Runs in the peers' Python.

One fit is timed on two samples of genes, which separates its fixed cost from its cost per gene. Reading,
activities, ranking and writing are timed at full size, the last two on the sample's coefficients repeated.
"""

import sys
import tempfile
import time

import numpy as np
from inferelator import MPControl, inferelator_verbose_level, inferelator_workflow

FEW, MANY = 10, 310


def main(expression, regulators, samples, prior, bootstraps, output):
    inferelator_verbose_level(-1)
    MPControl.set_multiprocess_engine("local")
    job = inferelator_workflow(regression="bbsr", workflow="tfa")
    job.set_file_paths(
        expression_matrix_file=expression,
        tf_names_file=regulators,
        meta_data_file=samples,
        priors_file=prior,
        gold_standard_file=prior,
        output_dir=output,
    )
    job.set_file_properties(expression_matrix_columns_are_genes=False)
    job.startup()
    startup = time.process_time()
    response, priors, rows = job.response, job.priors_data, job.get_bootstraps()[0]
    random = np.random.default_rng(0)

    def fit(count):
        drawn = random.choice(response.num_genes, count, replace=False)
        job.response = response.copy()
        job.response.trim_genes(trim_gene_list=response.gene_names[drawn])
        job.priors_data = priors.loc[job.response.gene_names]
        start = time.process_time()
        tables = job.run_bootstrap(rows)
        return time.process_time() - start, tables

    (few, _), (many, tables) = fit(FEW), fit(MANY)
    whole_fit = few + (many - few) / (MANY - FEW) * (response.num_genes - FEW)
    job.response, job.priors_data = response, priors
    repeated = np.arange(len(priors)) % len(tables[0])
    slopes, confidences = (table.iloc[repeated].set_axis(priors.index) for table in tables)
    start = time.process_time()
    job.emit_results(
        [slopes] * bootstraps, [confidences] * bootstraps, job.gold_standard, priors, slopes, confidences
    )
    writing = time.process_time() - start
    print(startup, (bootstraps + 1) * whole_fit, writing)  # it also fits the data as it is


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(*sys.argv[1:5], int(sys.argv[5]), folder)
