"""BERTopic as it comes: python bertopic_topics.py TEXTS.csv [VECTORS.npy] > doc,topic"""

import sys

import numpy as np
import pandas as pd
from bertopic import BERTopic

texts = pd.read_csv(sys.argv[1])["text"].tolist()
vectors = np.load(sys.argv[2]) if len(sys.argv) > 2 else None
topics, _ = BERTopic().fit_transform(texts, vectors)
pd.DataFrame({"topic": topics}).to_csv(sys.stdout, index_label="doc")
