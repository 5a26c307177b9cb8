// What each task of a sweep's job array runs.
import { runArrayTask } from "../sweep/slurm.js";

void runArrayTask(process.argv[2], process.argv[3], Number(process.env.SLURM_ARRAY_TASK_ID));
