"""Ren, Cao, Wan and Zhao: grading retinopathy with cost-sensitive, semi-supervised bagging of SVMs."""
