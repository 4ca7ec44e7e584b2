/* Doc2vec's inference, which is training with all the weights frozen but the new documents'. */
#include "worker.h"

void fv_infer_documents(fv_worker *worker, const struct fv_trainers *trainers, int64_t begin,
                        int64_t end) {
    const fv_job *batch = worker->job;
    for (int64_t document = begin; document < end; document++) {
        /* Each is a corpus of its own, seeded by its words, so its vector does not depend on the
         * rest of the batch. */
        const int64_t offsets[2] = {0, batch->offsets[document + 1] - batch->offsets[document]};
        fv_job job = *batch;
        job.ids += batch->offsets[document];
        job.offsets = offsets;
        job.n_documents = 1;
        job.tags.starts += document;
        job.n_chunks = (offsets[1] + job.chunk_size - 1) / job.chunk_size;
        for (int64_t at = 0; at < offsets[1]; at++) job.seed = fv_hash(job.seed, job.ids[at]);

        worker->job = &job;
        for (int64_t epoch = 0; epoch < job.epochs; epoch++) {
            fv_train_chunks(worker, trainers, epoch, 0, job.n_chunks);
        }
    }
    worker->job = batch;
}
